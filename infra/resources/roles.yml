# test/integration/roles.test.ts runs each handler, and compares the calls that it makes with these policies.
Resources:
  CompileRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: &forLambda
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: lambda.amazonaws.com }
            Action: sts:AssumeRole
      Policies:
        - &readProjects
          PolicyName: read-projects
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              # On the whole bucket, since S3 answers 403 for a missing key to whoever may not list it.
              - Effect: Allow
                Action: s3:ListBucket
                Resource: { Fn::Sub: "${Bucket.Arn}" }
              - Effect: Allow
                Action: s3:GetObject
                Resource: { Fn::Sub: "${Bucket.Arn}/projects/*" }
              - Effect: Allow
                Action: ssm:GetParametersByPath
                Resource:
                  Fn::Sub: arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter${self:custom.vaultPath}/*
              # For aws_ec2 inventories. Neither action can be narrowed to a resource.
              - Effect: Allow
                Action: [ec2:DescribeInstances, ec2:DescribeRegions]
                Resource: "*"
        - &answerRequests
          PolicyName: answer-requests
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: { Fn::GetAtt: [FactTable, Arn] }
              # A result's link reads with the rights of the role that signed it.
              - Effect: Allow
                Action: [s3:PutObject, s3:GetObject]
                Resource: { Fn::Sub: "${Bucket.Arn}/results/*" }
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: { Fn::GetAtt: [RefreshLambdaFunction, Arn] }
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [CompileLogGroup, Arn] }

  HttpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *forLambda
      Policies:
        - *readProjects
        - *answerRequests
        - &keepRuns
          PolicyName: keep-runs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:Query, dynamodb:PutItem]
                Resource: { Fn::GetAtt: [RunTable, Arn] }
              - Effect: Allow
                Action: [s3:PutObject, s3:GetObject]
                Resource:
                  - Fn::Sub: ${Bucket.Arn}/runs/*
                  - Fn::Sub: ${Bucket.Arn}/run-results/*
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [HttpLogGroup, Arn] }

  RunRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *forLambda
      Policies:
        - *readProjects
        - *answerRequests
        - *keepRuns
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [RunLogGroup, Arn] }

  RefreshRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *forLambda
      Policies:
        - *readProjects
        - PolicyName: refresh-facts
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: { Fn::GetAtt: [FactTable, Arn] }
              - Effect: Allow
                Action: s3:GetObject
                Resource: { Fn::Sub: "${Bucket.Arn}/facts/*" }
              # Neither action can be narrowed to a resource.
              - Effect: Allow
                Action: [ec2:DescribeInstances, ssm:GetInventory]
                Resource: "*"
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [RefreshLogGroup, Arn] }
              - Effect: Allow
                Action: sqs:SendMessage
                Resource: { Fn::GetAtt: [FailedRefreshes, Arn] }

  ScheduleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: scheduler.amazonaws.com }
            Action: sts:AssumeRole
            Condition:
              StringEquals: { aws:SourceAccount: { Ref: AWS::AccountId } }
      Policies:
        - PolicyName: start-refresh
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: lambda:InvokeFunction
                Resource: { Fn::GetAtt: [RefreshLambdaFunction, Arn] }
