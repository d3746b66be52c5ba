# For jobs that run on a pull request, whose author may be anyone. IAM keeps them from changing what others rely on.
Resources:
  # It has no vault passwords, since whoever writes a project's templates can learn what the passwords open.
  ReviewRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: lambda.amazonaws.com }
            Action: sts:AssumeRole
      Policies:
        - PolicyName: answer-reading-requests
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: s3:ListBucket
                Resource: { Fn::Sub: "${Bucket.Arn}" }
              - Effect: Allow
                Action: s3:GetObject
                Resource: { Fn::Sub: "${Bucket.Arn}/projects/*" }
              - Effect: Allow
                Action: [s3:PutObject, s3:GetObject]
                Resource: { Fn::Sub: "${Bucket.Arn}/results/*" }
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query]
                Resource: { Fn::GetAtt: [FactTable, Arn] }
              # For aws_ec2 inventories. Neither action can be narrowed to a resource.
              - Effect: Allow
                Action: [ec2:DescribeInstances, ec2:DescribeRegions]
                Resource: "*"
        - PolicyName: log
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: { Fn::GetAtt: [ReviewLogGroup, Arn] }

  PullRequestPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Run varforge publish --no-current, and invoke the review function
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:PutObject
            Resource: { Fn::Sub: "${Bucket.Arn}/projects/*/.varforge/revisions/*" }
            # Only a write that cannot replace a revision.
            Condition:
              "Null": { s3:if-none-match: "false" }
          - Effect: Allow
            Action: lambda:InvokeFunction
            Resource: { Fn::GetAtt: [ReviewLambdaFunction, Arn] }

Outputs:
  PullRequestPolicyArn:
    Value: { Ref: PullRequestPolicy }
  ReviewFunctionArn:
    Description: For varforge --remote in a pull request's job
    Value: { Fn::GetAtt: [ReviewLambdaFunction, Arn] }
